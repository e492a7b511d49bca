import { z } from "zod";

export const NewItem = z.object({ name: z.string().min(1), price: z.number().min(0), tags: z.array(z.string()) });
