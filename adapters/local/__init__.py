"""A chat model that runs in this process, through llama.cpp."""
