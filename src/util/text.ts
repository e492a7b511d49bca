/** `HTTPRoomBookings` and `roomBookings` become `http_room_bookings` and `room_bookings`. */
export function snakeCase(name: string): string {
  return name.replace(/([a-z\d])([A-Z])/g, "$1_$2").replace(/([A-Z])([A-Z][a-z])/g, "$1_$2").toLowerCase();
}

/** Shortens text that may repeat what a client sent, so that an error stays small. */
export function clip(text: string, length = 1000): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}
