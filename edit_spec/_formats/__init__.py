"""The stored formats. They work on plain values, and know nothing of `ExampleSpec`."""
