version: "3.1"
nlu:
- intent: pedir_taxi
  examples: |
    - pide un taxi hasta el [puerto](lugar)
    - quiero llegar al [museo](lugar)
    - llévame al [mercado](lugar)
    - necesito un coche para el [aeropuerto](lugar)
