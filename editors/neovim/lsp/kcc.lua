return {
  cmd = { "kcc", "lsp" },
  filetypes = { "kcc" },
  root_markers = { ".git" },
}
