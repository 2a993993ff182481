# What the detector node knows of a track in words.

int32 id
string name           # what the user called it, or empty
string model          # the zero-shot detector that made the embedding, or empty
float32[] embedding   # its product with a text's (see EmbedWords) is the log-odds that the words describe the object
