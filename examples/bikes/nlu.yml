version: "3.1"
nlu:
- intent: rent_bike
  examples: |
    - i want to rent a [road bike](bike) for [two days](duration)
    - can i hire a [tandem](bike) on [saturday](day)
    - book an [electric bike](bike) for [tomorrow](day)
    - i need a [cargo bike](bike) at the [harbour](station)
    - rent a [mountain bike](bike) for [three hours](duration)
    - is there a [city bike](bike) free at the [old town](station)
    - reserve a [folding bike](bike) for [friday](day) at the [university](station)
    - i'd like a bike for [one week](duration)
    - get me a bike at the [north gate](station)
    - hire a [tandem](bike) for [an afternoon](duration) on [sunday](day)
- intent: return_bike
  examples: |
    - where can i return my bike
    - can i leave the [tandem](bike) at the [harbour](station)
    - i will bring the bike back on [monday](day)
- intent: report_fault
  examples: |
    - the [chain](part) on my [city bike](bike) is broken
    - i want to report a problem with the [brakes](part)
