"""What a model is shown: the files, the inputs of a prompt, and the editable region."""
