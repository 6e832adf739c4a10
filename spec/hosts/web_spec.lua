-- examples/web, built by Emscripten and played in Chromium.
local dkjson = require("dkjson")
local process = require("spec.support.process")
local scratch_folder = require("spec.support.scratch")
local shell = require("spec.support.shell")
local start_browser = require("spec.support.browser")
local wait_for = require("spec.support.redis_server").wait_for

describe("tools/web", function()
  it("says that it needs Emscripten", function()
    local result = process.run({ "/bin/sh", "tools/web", env = { PATH = "/nonexistent" } })
    assert.equal(1, result.status)
    assert.matches("Emscripten is needed", result.stderr)
  end)

  it("refuses a folder without Lua's source", function()
    local result = process.run({ "sh", "tools/web", "docs" })
    assert.equal(1, result.status)
    assert.matches("docs/src does not hold the source of Lua 5.4", result.stderr)
  end)
end)

describe("the web example", function()
  local scratch = scratch_folder()
  local server, pid, url, browser

  setup(function()
    local built = process.run({ "make", "web" })
    assert.equal(0, built.status, built.stderr)
    -- Emscripten itself needs Python.
    local serve = "timeout 300 python3 -u -m http.server --bind 127.0.0.1 --directory build/web 0"
    server = assert(io.popen("echo $$; exec " .. serve .. " 2>/dev/null"))
    pid = server:read("*l")
    url = assert(server:read("*l"):match("http://[%d.:]+"))
  end)

  teardown(function()
    if server then
      shell.check("kill " .. pid)
      server:close()
    end
  end)

  local function status()
    return browser.evaluate("document.querySelector('[role=status]').textContent")
  end

  local function outcome()
    return wait_for("the page", function()
      local text = status()
      return not text:find("…$") and text
    end)
  end

  local function open()
    browser.open(url)
    return outcome()
  end

  local function rows()
    return browser.evaluate(
      "[...document.querySelectorAll('tr')].map(r => [...r.cells].map(c => c.textContent).join())"
    )
  end

  local function press_submit(name, score)
    browser.evaluate(([[{
      const form = document.forms[0];
      [form.player.value, form.score.value] = %s;
      form.querySelector("button").click();
    }]]):format(dkjson.encode({ name, score })))
  end

  local function submit(name, score)
    press_submit(name, score)
    return outcome()
  end

  -- Runs `code` with the page's object store as `files`, in a transaction that has begun.
  local function in_storage(code)
    browser.evaluate(([[new Promise(resolve => {
      indexedDB.open("hiscore-example").onsuccess = ({ target: { result: database } }) => {
        const files = database.transaction("files", "readwrite").objectStore("files");
        files.count().onsuccess = () => { %s; resolve() };
      };
    })]]):format(code))
  end

  -- Keeps every write waiting, until `held` is cleared in this tab.
  local function hold_storage()
    in_storage("held = true; (function spin() { if (held) files.count().onsuccess = spin })()")
  end

  -- Around each spec rather than in after_each, since it must end before its profile is removed.
  local function in_browser(name, body)
    it(name, function()
      browser = start_browser(scratch.path)
      finally(function()
        browser.close()
      end)
      body()
    end)
  end

  in_browser("keeps scores across a reload and a restart, and shows names as text", function()
    assert.equal("", open())
    assert.same({}, rows())
    assert.equal("Saved. You are number 1.", submit("Zoë 🎮", 90))
    assert.equal("Saved. You are number 1.", submit("<b>Ann</b>&lt;", 5000000000))
    assert.equal("Your best score stands.", submit("Zoë 🎮", 10))
    assert.matches("^Not saved: .*name", submit(" ", 10))
    local expected = { "1,<b>Ann</b>&lt;,5000000000", "2,Zoë 🎮,90" }
    assert.same(expected, rows())

    assert.equal("", open())
    assert.same(expected, rows())

    browser.close()
    browser = start_browser(scratch.path)
    assert.equal("", open())
    assert.same(expected, rows())
  end)

  in_browser("waits for storage, and keeps the scores of two tabs that submit at once", function()
    open()
    local tabs = { browser.new_tab() }
    open()
    tabs[2] = browser.new_tab()
    open()
    hold_storage()
    for index, tab in ipairs(tabs) do
      browser.switch_to(tab)
      press_submit("Tab " .. index, index)
      browser.evaluate("new Promise(resolve => setTimeout(resolve, 200))")
      assert.equal("Saving…", status())
      assert.same({}, rows())
    end
    browser.evaluate("held = false")
    for _, tab in ipairs(tabs) do
      browser.switch_to(tab)
      assert.matches("^Saved", outcome())
    end
    open()
    assert.same({ "1,Tab 2,2", "2,Tab 1,1" }, rows())
  end)

  in_browser("says that a score is not saved while storage is full", function()
    -- Before the first write, since Chromium remembers for a while that there was room.
    browser.call("Storage.overrideQuotaForOrigin", { origin = url, quotaSize = 1 })
    open()
    assert.matches("^Not saved: .*[Qq]uota", submit("Ann", 10))
    assert.same({}, rows())

    browser.call("Storage.overrideQuotaForOrigin", { origin = url })
    assert.equal("Saved. You are number 1.", submit("Bob", 5))
    assert.same({ "1,Bob,5" }, rows())
  end)

  in_browser("says that a score is not saved if its write is undone at the last", function()
    open()
    submit("Ann", 10)
    browser.evaluate([[{
      const put = IDBObjectStore.prototype.put;
      IDBObjectStore.prototype.put = function (...values) {
        IDBObjectStore.prototype.put = put;
        put.apply(this, values).onsuccess = () => this.transaction.abort();
      };
    }]])
    assert.matches("^Not saved: .", submit("Bob", 20))
    assert.same({ "1,Ann,10" }, rows())
    assert.equal("Saved. You are number 2.", submit("Cy", 5))
    assert.same({ "1,Ann,10", "2,Cy,5" }, rows())
  end)

  in_browser("reports a damaged file, and leaves it alone", function()
    open()
    in_storage([[files.put("name\tscore\nAnn\t10\nBob\t1x\n", "scores.tsv")]])
    local complaint = open():match("^Cannot load the scores: (.*1x.*)")
    assert.equal("Not saved: " .. complaint, submit("Cy", 5))
    assert.equal("Cannot load the scores: " .. complaint, open())
  end)
end)
