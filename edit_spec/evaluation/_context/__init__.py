"""Work out what a model is shown: the files, the prompt's inputs and the editable region."""
