"""The paper's CNN: trained in torch, and attacked in numpy."""
