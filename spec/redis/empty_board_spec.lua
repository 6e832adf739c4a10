describe("a Redis board that a reader made before the game", function()
  local fixture = require "spec.support.redis_fixture"()

  it("is said to be empty, with the way to drop it, until it has a row", function()
    local store = assert(fixture.connect(fixture.start()))
    local reader = assert(store:board("kills"))
    for _, words in ipairs { "is empty", 'store:drop("kills")' } do
      fixture.assert_failure("schema", words, store:board("kills", { keep = "sum" }))
    end
    assert(reader:submit("Ann", 1))
    local _, message, code = store:board("kills", { keep = "sum" })
    assert.equal("schema", code)
    assert.not_matches("drop", message)
    assert.is_true(store:drop("kills"))
    assert(store:board("kills", { keep = "sum" }))
  end)
end)
