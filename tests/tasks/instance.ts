// One process of a deployment. Each run of a job leaves a line in the file RUNS.
import { appendFileSync } from "node:fs";
import { env } from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { Base, Controller, createApp, param, Post, Put, t } from "@oribi/oribi";
import { apiKey, Authenticate } from "@oribi/oribi/auth";
import { runCli } from "@oribi/oribi/cli";
import { redisBackend } from "@oribi/oribi/redis";
import { Background, mountTasks, taskOf } from "@oribi/oribi/tasks";
import { createClient } from "redis";

const work = { params: { wait: t.Integer(), tenant: param(t.Optional(t.String()), { header: "X-Tenant" }) } };

@Base("/work")
@Authenticate(apiKey({ header: "X-API-Key", verify: (key) => key === "the-token" && { id: "ada" } }))
class Work extends Controller {
  @Post("/", work)
  @Background({ concurrency: 10 })
  once(args) {
    return this.#run(args);
  }

  @Put("/", work)
  @Background({ concurrency: 10 })
  again(args) {
    return this.#run(args);
  }

  async #run({ wait, tenant }) {
    const { id, attempt } = taskOf(this);
    appendFileSync(env.RUNS, `${id} ${process.pid}\n`);
    await sleep(env.HURRY ? 0 : wait, undefined, { signal: this.signal }).catch(() => console.log(`aborted ${id}`));
    return { id, attempt, tenant };
  }
}

const redis = await createClient({ url: env.REDIS_URL, socket: { reconnectStrategy: 50 } }).on("error", () => {})
  .connect();
const backend = redisBackend(redis, { lockDuration: 3000, timeout: 10_000 });
const app = createApp({ name: "work", version: "1.0.0", controllers: [Work], backend });
mountTasks(app, { jobs: false, secrets: ["s".repeat(32)] });
await runCli(app, { shutdownTimeout: 300 });
