import { Controller, Get } from "@oribi/oribi";
import {
  apiKey,
  Authenticate,
  bearerJwt,
  type Caller,
  callerOf,
  type JwtCaller,
  Public,
  requireCaller,
  Scopes,
  sessionAuth,
  type VerifyContext,
} from "@oribi/oribi/auth";

type Same<One, Other> = [One, Other] extends [Other, One] ? 0 extends 1 & One ? false : true : false;
declare function typeOf<Found>(
  value: Found,
): { is<Wanted>(...mismatch: Same<Found, Wanted> extends true ? [] : [never]): void };

interface Member {
  id: string;
  team: string;
}
declare const members: Map<string, Member>;

const jwt = { issuer: "https://login.test", audience: "notes" };
const token = bearerJwt(jwt);
const key = apiKey({ header: "X-API-Key", verify: (key) => members.get(key) });
const mapped = bearerJwt({
  ...jwt,
  verify: ({ id }, { services }: VerifyContext<{ find(id: string): Promise<Member | null> }>) => services.find(id),
});
const session = sessionAuth({ verify: (data) => data.has("user") && { id: String(data.get("user")) } });

@Authenticate(token, key, mapped, session)
export class Notes extends Controller<{ name: string }> {
  @Get("/")
  @Public()
  index(): void {
    typeOf(callerOf(this)).is<Caller | undefined>();
    typeOf(callerOf(this, token)).is<JwtCaller | undefined>();
    typeOf(callerOf(this, key)).is<Member | undefined>();
    typeOf(callerOf(this, key, token)).is<Member | JwtCaller | undefined>();
    typeOf(requireCaller(this)).is<Caller>();
    typeOf(requireCaller(this, mapped)).is<Member>();
    typeOf(requireCaller(this, session)).is<{ id: string }>();
  }
}

// @ts-expect-error: true is no caller
apiKey({ header: "X-API-Key", verify: (key) => key === "secret" });
// @ts-expect-error: an id is a string
apiKey({ header: "X-API-Key", verify: () => ({ id: 7 }) });
// @ts-expect-error: scopes are a list
apiKey({ header: "X-API-Key", verify: () => ({ id: "a", scopes: "admin" }) });
// @ts-expect-error: the audience is required
bearerJwt({ issuer: "https://login.test" });
// @ts-expect-error: a scheme is required
Authenticate();
// @ts-expect-error: the function is no scheme
Authenticate(apiKey);
// @ts-expect-error: a scope is required
Scopes();
