import { Base, Controller, Get, t } from "@oribi/oribi";
import { Mcp, mcpCall } from "@oribi/oribi/mcp";

const titled = (...values: string[]) => values.map((value) => ({ const: value, title: `The ${value}` }));

/** The questions that the scenarios of 2025-11-25 look for. */
@Base("/forms")
export class Forms extends Controller {
  /** Puts a prompt to the client's model. */
  @Get("/sampling", { params: { prompt: t.String() } })
  @Mcp({ name: "test_sampling" })
  sampling({ prompt }: { prompt: string }): Promise<unknown> | undefined {
    const params = { messages: [{ role: "user", content: { type: "text", text: prompt } }], maxTokens: 100 };
    return mcpCall(this)?.requestInput({ answer: { method: "sampling/createMessage", params } });
  }

  /** Asks who the user is. */
  @Get("/user", { params: { message: t.String() } })
  @Mcp({ name: "test_elicitation" })
  user({ message }: { message: string }): Promise<unknown> | undefined {
    return mcpCall(this)?.ask("user", message, t.Object({ username: t.String(), email: t.String() }));
  }

  /** Shows a form with a default in each field. */
  @Get("/defaults")
  @Mcp({ name: "test_elicitation_sep1034_defaults" })
  defaults(): Promise<unknown> | undefined {
    return this.#show({
      name: { type: "string", default: "John Doe" },
      age: { type: "integer", default: 30 },
      score: { type: "number", default: 95.5 },
      status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
      verified: { type: "boolean", default: true },
    });
  }

  /** Shows a form with every kind of choice. */
  @Get("/choices")
  @Mcp({ name: "test_elicitation_sep1330_enums" })
  choices(): Promise<unknown> | undefined {
    const untitled = { type: "string", enum: ["option1", "option2", "option3"] };
    return this.#show({
      untitledSingle: untitled,
      titledSingle: { type: "string", oneOf: titled("value1", "value2") },
      legacyEnum: { ...untitled, enumNames: ["Option One", "Option Two", "Option Three"] },
      untitledMulti: { type: "array", items: untitled },
      titledMulti: { type: "array", items: { anyOf: titled("value1", "value2") } },
    });
  }

  #show(properties: object): Promise<unknown> | undefined {
    const params = { message: "Please fill in the form", requestedSchema: { type: "object", properties } };
    return mcpCall(this)?.requestInput({ form: { method: "elicitation/create", params } });
  }
}
