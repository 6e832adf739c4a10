local behaviour = require "spec.support.command_behaviour"

for name, path in pairs { file = false, folder = "store%d/", sqlite = "store%d.db" } do
  describe("the command on a " .. name .. " #system", function()
    behaviour(require "spec.support.command"(), {
      name = name,
      store = path and function(number)
        return path:format(number)
      end or nil,
    })
  end)
end
