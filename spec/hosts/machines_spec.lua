local files = require("spec.support.files")
local machines = require("spec.support.machines")

describe("other machines", function()
  local scratch = require("spec.support.scratch")()
  setup(machines.start_wine)
  teardown(machines.stop_wine)

  for name, traits in pairs({ i686 = "4\tlittle\n", s390x = "8\tbig\n" }) do
    it("pass the model test on " .. name, function()
      local probe = [[
        print(string.packsize("T"), string.pack("=I2", 1) == "\0\1" and "big" or "little")
      ]]
      assert.equal(traits, machines.run_code(name, scratch.path, probe))
      assert.equal("ok\n", machines.run_script(name, scratch.path, "model"))
    end)
  end

  it("write the same bytes, and read each other's files exactly", function()
    local function run(name, ...)
      assert.equal("6146 rows\n", machines.run_script(name, scratch.path, "awkward_board", ...))
    end
    local names = { "native", "windows", "i686", "s390x" }
    for _, system in ipairs({ "linux-x64", "linux-arm64", "windows-x64" }) do
      names[#names + 1] = "lua5.4/" .. system
    end
    for index, name in ipairs(names) do
      run(name, "write", index .. ".tsv", index .. ".csv")
    end
    for index, name in ipairs(names) do
      local other = index % #names + 1
      for _, suffix in ipairs({ ".tsv", ".csv" }) do
        local ours = files.read(scratch.path .. "/" .. index .. suffix)
        local theirs = files.read(scratch.path .. "/" .. other .. suffix)
        assert.is_true(ours == theirs, name .. suffix .. " differs from " .. names[other])
      end
      run(name, "read", other .. ".tsv", other .. ".csv")
    end
  end)
end)
