/** Tells caches that a response depends on a request header. */
export function vary(headers: Headers, name: string): void {
  const listed = (headers.get("vary") ?? "").split(",").map((item) => item.trim().toLowerCase());
  if (!listed.includes("*") && !listed.includes(name.toLowerCase())) headers.append("vary", name);
}
