-- Run by `nvim -l` with editors/neovim on the runtime path and `kcc` on the PATH.

vim.cmd("runtime plugin/kcc.lua | filetype plugin on | syntax on")
vim.fn.writefile({
  "@workgroup(32)",
  "kernel wait(x: f32[n]) over (n) {",
  "    /* é😀 */ if @index(local) == 0 { @synchronize; }",
  "    x[@index(global)] = 1.0;",
  "}",
}, "wait.k")
vim.cmd.edit("wait.k")

local function await_diagnostics(count)
  local function arrived()
    return #vim.diagnostic.get(0) == count
  end
  assert(vim.wait(20000, arrived), vim.inspect(vim.diagnostic.get(0)))
  return vim.diagnostic.get(0)
end

local line = vim.fn.getline(3)
local barrier = line:find("@synchronize", 1, true)
local found = await_diagnostics(1)[1]
assert(found.lnum == 2 and found.col == barrier - 1, vim.inspect(found))
assert(found.severity == vim.diagnostic.severity.ERROR)
assert(vim.fn.synIDattr(vim.fn.synID(3, barrier, 1), "name") == "kccAtWord")

local first, last = line:find("@index(local)", 1, true)
vim.api.nvim_buf_set_text(0, 2, first - 1, 2, last, { "n" })
await_diagnostics(0)
