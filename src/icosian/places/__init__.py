"""Places, their readers, and the costs between them: plane, sphere, matrix and streets."""
