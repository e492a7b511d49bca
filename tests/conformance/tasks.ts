import { setTimeout as sleep } from "node:timers/promises";
import { Base, Before, Controller, Get, HttpError, Post, t } from "@oribi/oribi";
import { content, Mcp, mcpCall } from "@oribi/oribi/mcp";
import { Background } from "@oribi/oribi/tasks";

const Name = t.Object({ name: t.String() });
const question = (
  message: string,
) => ({ method: "elicitation/create", params: { message, requestedSchema: Name } } as const);

/** The tools that the scenarios of the tasks extension look for. */
@Base("/jobs")
export class Jobs extends Controller {
  name: string | undefined;

  @Before({ only: ["welcome"] })
  async askName(): Promise<void> {
    this.name = (await mcpCall(this)?.ask("user_name", "What is your name?", Name))?.name;
  }

  /** Answers at once. */
  @Get("/greeting", { params: { name: t.String() } })
  @Mcp({ name: "greet" })
  greet({ name }: { name: string }) {
    return content({ type: "text", text: `Hello, ${name}!` });
  }

  /** Takes its time. */
  @Post("/slow", { params: { seconds: t.Number(), label: t.Optional(t.String()) } })
  @Background({ concurrency: 20 })
  @Mcp({ name: "slow_compute" })
  slow({ seconds, label }: { seconds: number; label?: string }): Promise<string> {
    return sleep(seconds * 1000, `Computed ${label}`, { signal: this.signal });
  }

  /** Runs only as a task, and reports an error. */
  @Post("/failing")
  @Background({ wait: false })
  @Mcp({ name: "failing_job" })
  failing(): never {
    throw new HttpError(409, "This job always fails");
  }

  /** Crashes. */
  @Post("/crashing")
  @Background()
  @Mcp({ name: "protocol_error_job" })
  crashing(): never {
    throw new Error("This job always crashes");
  }

  /** Asks in mid-task. */
  @Post("/delete", { params: { filename: t.String() } })
  @Background()
  @Mcp({ name: "confirm_delete" })
  async destroy({ filename }: { filename: string }): Promise<string> {
    const answer = await mcpCall(this)?.ask("confirm", `Delete ${filename}?`, t.Object({ confirm: t.Boolean() }));
    return answer?.confirm ? "Deleted" : "Kept";
  }

  /** Asks two questions at once. */
  @Post("/both")
  @Background()
  @Mcp({ name: "multi_input" })
  both(): Promise<unknown> | undefined {
    return mcpCall(this)?.requestInput({ first: question("Your first name?"), last: question("Your last name?") });
  }

  /** Asks before it becomes a task. */
  @Post("/welcome")
  @Background({ wait: false })
  @Mcp({ name: "test_tool_with_task" })
  welcome(): string {
    return `Welcome, ${this.name}!`;
  }
}
