import { test } from "node:test";
import { Base, Controller, Put } from "@oribi/oribi";
import { z } from "zod";
import { assert } from "../assert.ts";
import { appOf, documentsOf } from "../openapi/support.ts";
import { formData, routeWith } from "../support/requests.ts";

test("brackets, checkboxes and blank fields are read for Zod as for t", async () => {
  const Tree = z.object({
    n: z.int(),
    get kids() {
      return z.array(Tree).optional();
    },
  });
  const shape = {
    ids: z.array(z.int()),
    tree: Tree,
    counts: z.record(z.string(), z.int()),
    on: z.boolean(),
    due: z.iso.date().nullish(),
    floor: z.int().nullish(),
    nick: z.string().min(2).optional(),
    email: z.email().optional(),
    note: z.string().nullish(),
  };
  const text = "ids[]=1&tree[n]=1&tree[kids][0][n]=2&counts[a]=3&on=0&on=1&due=&floor=&nick=&email=&note=";
  const tree = { n: 1, kids: [{ n: 2 }] };
  const read = { ids: [1], tree, counts: { a: 3 }, on: true, due: null, floor: null, note: "" };
  for (const body of [new URLSearchParams(text), formData(...new URLSearchParams(text))]) {
    assert.deepEqual(await routeWith({ params: shape }).args("/", { body }), read);
    assert.deepEqual(await routeWith({ body: z.object(shape) }).args("/", { body }), { body: read });
  }
  const flags = routeWith({
    params: { on: z.boolean().default(false), maybe: z.boolean().nullable(), ids: shape.ids },
  });
  assert.deepEqual(await flags.args("/?on&maybe&ids[]=1"), { on: true, maybe: true, ids: [1] });
});

test("a Zod file may be the whole body, or stand beside a JSON part", async () => {
  const photo = z.file().mime(["image/png"]);
  const file = new File(["pixels"], "a.png", { type: "image/png" });
  const whole = routeWith({ body: photo });
  assert.equal(await (await whole.args("/", { body: file })).body.text(), "pixels");
  await whole.refusal(415, "/", { body: "a", headers: { "content-type": "image/gif" } });

  const details = new File(['{"seats":4}'], "blob", { type: "application/json" });
  const { body } = await routeWith({ body: z.object({ photo, details: z.object({ seats: z.int() }) }) })
    .args("/", { body: formData(["photo", file], ["details", details]) });
  assert.deepEqual([body.photo.name, body.details], ["a.png", { seats: 4 }]);

  @Base("/photo")
  class Photos extends Controller {
    @Put("/", { body: photo })
    replace() {}
  }
  const { content } = (await documentsOf(appOf([Photos]))).v31.paths["/photo"].put.requestBody;
  assert.deepEqual(Object.keys(content), ["image/png", "application/json"]);
});
