import { type Pipeline, type Role, servicesOf } from "../core/mod.ts";
import { ServeError } from "./options.ts";

export function checkServices({ settings }: Pipeline, role: Role): void {
  try {
    for (const service of servicesOf(settings)) service.check(role);
  } catch (cause) {
    throw new ServeError((cause as Error).message, { cause });
  }
}

/** Starts what an app does apart from its requests, such as taking jobs. */
export async function startServices(pipeline: Pipeline, role: Role): Promise<void> {
  checkServices(pipeline, role);
  await Promise.all(servicesOf(pipeline.settings).map((service) => service.start?.(role))).catch((cause) => {
    throw new ServeError(cause.message, { cause });
  });
}

export async function stopServices({ settings }: Pipeline, timeout: number): Promise<void> {
  await Promise.all(servicesOf(settings).map((service) => service.stop?.(timeout)));
}
