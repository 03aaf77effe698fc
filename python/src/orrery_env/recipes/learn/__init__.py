"""The experiment of `make learn`: does GRPO on Orrery's rewards teach a model to read?"""
