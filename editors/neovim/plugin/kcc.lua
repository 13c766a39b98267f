vim.filetype.add({ extension = { k = "kcc" } })
vim.lsp.enable("kcc")
