// What the rest of src/ may import from this folder. It does not load the engine. The package's entry is public.ts.

export { JOB, type Job, type JobCall } from "./job.ts";
export {
  accessToTasks,
  type Lane,
  laneName,
  laneOf,
  lanesOf,
  type MountedTasks,
  type TaskClient,
  tasksOf,
} from "./lanes.ts";
export { hasEnded, type Task, TASK_STATES } from "./task.ts";
