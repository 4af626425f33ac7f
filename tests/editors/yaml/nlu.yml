version: "3.1"
nlu:
- intent: book_taxi
  examples: |
    - book a taxi to the [airport](place) at [noon](time)
    - i need a cab at [six](time) to the [station](place)
- intent: cancel_taxi
  examples: |
    - cancel my taxi to the [harbour] (place) please
