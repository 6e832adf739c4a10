-- What is left of a player who deletes themselves.
local on_each_store = require "spec.support.server_stores"
local shell = require "spec.support.shell"

on_each_store("a deleted player's name and scores", function(start, servers)
  local command = require "spec.support.command"()

  -- Every table, with its blobs as text.
  local function contents(path)
    local dump = shell.check("sqlite3 " .. shell.quote(path) .. " .dump")
    return dump:gsub("[Xx]'(%x+)'", function(blob)
      return (
        blob:gsub("..", function(byte)
          return string.char(tonumber(byte, 16))
        end)
      )
    end)
  end

  it("are in no table, nor in a later backup", function()
    local server = start()
    local ann, bob = server.register("Annabelle"), server.register("Bartholomew")
    server.submit(ann, "arcade", { score = 7654321 })
    server.submit(ann, "laps", { time = 30, country = "Narnia" })
    server.ok("DELETE", "/v1/boards/laps/scores/" .. ann.id, servers.ADMIN)
    server.ok("PATCH", "/v1/players/me", ann.token, { name = "Clementine" })
    server.submit(bob, "arcade", { score = 1234567 })
    server.ok("DELETE", "/v1/players/me", ann.token)

    local backup = servers.folder() .. "/backup.db"
    command.succeeds(("copy %s %s"):format(shell.quote(servers.store()), shell.quote(backup)))
    local texts = { contents(backup), require("spec.support.files").read(backup) }
    texts[3] = not servers.redis and contents(servers.store()) or nil
    for _, text in ipairs(texts) do
      for _, word in ipairs { "Annabelle", "Clementine", "7654321", "Narnia" } do
        assert.is_nil(text:find(word), word)
      end
      assert.truthy(text:find("Bartholomew") and text:find("1234567"))
    end
  end)
end, "in process")
