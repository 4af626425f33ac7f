version: "3.1"
nlu:
- intent: book_taxi
  examples: |
    - send a taxi to the [museum](place)
- intent: cancel_taxi
  examples: |
    - cancel the cab at [ten](time)
