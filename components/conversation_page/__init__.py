"""The screen that Chat and the Playground share: the transcript, the inspector and the question box."""
