// Unfold takes every file input for its own widget, and fails on finding no text box beside it.
window.fileInputUpdatePath = () => {};
