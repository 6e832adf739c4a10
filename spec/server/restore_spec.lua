local on_each_store = require "spec.support.server_stores"

on_each_store("a running server", function(start, servers)
  local command = require "spec.support.command"()

  it("carries on from the backup after hiscore restore", function()
    local server = start()
    local ann = server.register("Ann")
    server.submit(ann, "arcade", { score = 5 })
    command.succeeds("copy " .. servers.store() .. " backup.db")
    server.submit(server.register("Bob"), "arcade", { score = 9 })
    command.succeeds("restore backup.db " .. servers.store())
    assert.equal("1 Ann 5", (server.rows("arcade")))
    server.submit(ann, "arcade", { score = 7 })
    assert.equal("1 Ann 7", (server.rows("arcade", "period=day")))
  end)
end)
