# Written by gen-description. To change it, edit the source and run that again.
version: 1
controllers:
  rooms:
    doc: |-
      Meeting rooms.

      Größe and €.
    deprecated: Use spaces.
    methods:
      show:
        doc: Shows one room.
        params:
          id: The room's id
        deprecated: ""
        returns:
          - kind: value
            schema:
              $ref: "#/types/Room"
          - kind: redirect
          - kind: value
            status: 202
            schema:
              type: string
          - kind: empty
            status: 410
      photo:
        returns:
          - kind: binary
      live:
        returns:
          - kind: events
          - kind: response
  bookings:
    doc: Bookings of rooms.
    methods:
      index:
        doc: Lists the bookings.
        params:
          limit: The most to list
        returns:
          - kind: value
            schema:
              type: array
              items:
                $ref: "#/types/Booking"
      show:
        doc: Shows one booking.
        returns:
          - kind: value
            schema:
              $ref: "#/types/Booking"
      create:
        doc: Books a room.
        returns:
          - kind: value
            schema:
              $ref: "#/types/Booking"
      summarise:
        doc: Asks for a summary.
      trace: {}
      count: {}
      notFound:
        doc: There is no such booking.
        returns:
          - kind: value
            schema:
              type: object
              properties:
                error:
                  type: string
              required:
                - error
      authenticate: {}
  sessions:
    doc: Signing in.
    methods:
      create:
        returns:
          - kind: empty
      show:
        returns:
          - kind: value
            schema:
              type: object
              additionalProperties:
                type:
                  - string
                  - number
                  - boolean
      notFound:
        doc: There is no such booking.
        returns:
          - kind: value
            schema:
              type: object
              properties:
                error:
                  type: string
              required:
                - error
types:
  Booking:
    type: object
    properties:
      id:
        type: number
      by:
        type: string
        description: Who booked it.
      title:
        type: string
      seats:
        type: number
    required:
      - id
      - by
      - title
      - seats
    description: A booked room.
  Room:
    type: object
    properties:
      name:
        type:
          - string
          - "null"
    required:
      - name
