-- Drives the server from a real editor. tests/lsp.rs runs it on a file with one conflict.

local function check()
  local checked = 0
  local client = vim.lsp.start_client({
    cmd = { vim.env.WFCHECK, "lsp" },
    handlers = { ["$/wfcheck/checked"] = function() checked = checked + 1 end },
  })
  local function findings_after(action)
    local before = checked
    action()
    assert(vim.wait(60000, function() return checked > before end, 10), "the checks did not end")
    return vim.diagnostic.get(0)
  end

  local found = findings_after(function() vim.lsp.buf_attach_client(0, client) end)
  assert(#found == 1 and found[1].code == "situational", vim.inspect(found))

  found = findings_after(function()
    vim.fn.search("Café within SOON")
    local params = vim.lsp.util.make_position_params(0, "utf-16")
    params.newName = "Tea"
    local answer = vim.lsp.buf_request_sync(0, "textDocument/rename", params, 60000)[client]
    vim.lsp.util.apply_workspace_edit(answer.result, "utf-16")
  end)
  assert(#found == 1 and found[1].message:find("Tea"), vim.inspect(found))

  found = findings_after(function() vim.cmd("%s/then not/then/") end)
  assert(#found == 0, vim.inspect(found))
  vim.cmd("write")
end

local ok, failure = pcall(check)
if not ok then
  io.stderr:write(tostring(failure), "\n")
end
vim.cmd(ok and "qall!" or "cquit")
