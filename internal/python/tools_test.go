package python_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/orrery/orrery/internal/jsontext"
	"github.com/orrery/orrery/internal/pack"
	"github.com/orrery/orrery/internal/python"
	"github.com/orrery/orrery/internal/testenv"
	"github.com/orrery/orrery/internal/testpack"
	"github.com/orrery/orrery/runtime/episode"
	"github.com/orrery/orrery/setter"
)

func fixture(t *testing.T, name string) string {
	return string(testenv.Must(os.ReadFile("testdata/" + name))(t))
}

func wantSchemas(t *testing.T, tools []episode.Tool, want map[string]string) {
	t.Helper()
	for _, tool := range tools {
		if schema, ok := want[tool.Name]; ok && !jsontext.Equal(tool.Parameters, []byte(schema)) {
			t.Errorf("%s\n got %s\nwant %s", tool.Name, tool.Parameters, schema)
		}
		delete(want, tool.Name)
	}
	if len(want) > 0 {
		t.Errorf("the tools are only %s", toolNames(tools))
	}
}

func TestPythonHintsBecomeSchemasAndValues(t *testing.T) {
	ep := start(t, load(t, guest(t, fixture(t, "hints.py"))), "")
	if got := toolNames(ep.Tools()); got != "plain optional choose collect order send pay mixed unhinted close_tool startEngine later" {
		t.Errorf("the tools are %s", got)
	}
	if got := ep.Tools()[0].Description; got != "Take plain values.\n\nReturns:\n    Them." {
		t.Errorf("the description is %q", got)
	}
	const colour = `{"type":"string","enum":["red","blue"]}`
	wantSchemas(t, ep.Tools(), map[string]string{
		"plain": `{"type":"object","required":["text"],"properties":{"text":{"type":"string","description":"Some words, on two lines."},
			"count":{"type":"integer","description":"How many.","default":2},"share":{"type":"number","default":0.5},"flag":{"type":"boolean","default":false}}}`,
		"optional": `{"type":"object","required":[],"properties":{"given":{"type":"integer","description":"Or nothing."},"kept":{"type":"string","default":"x"}}}`,
		"choose":   `{"type":"object","required":["way"],"properties":{"way":{"type":"string","enum":["road","air"]},"colour":{"type":"string","enum":["red","blue"],"default":"red"}}}`,
		"order": `{"type":"object","required":["line"],"properties":{"line":{"type":"object","required":["item","colour"],
			"properties":{"item":{"type":"string"},"colour":` + colour + `,"note":{"type":"string"},"parts":{"type":"array","items":{"type":"object","properties":{},"additionalProperties":true}}}}}}`,
		"send": `{"type":"object","required":["to","at"],"properties":{"to":{"type":"object","required":["city"],"properties":{"city":{"type":"string"},"floor":{"type":"integer"}}},
			"at":{"type":"object","required":["x"],"properties":{"x":{"type":"integer"},"y":{"type":"number"}}}}}`,
		"unhinted": `{"type":"object","required":["size","names"],"properties":{"size":{"type":"integer","description":"How large."},
			"names":{"type":"array","items":{"type":"string"}},"limit":{"type":"number","default":3}}}`,
		"close_tool": `{"type":"object","required":["name_"],"properties":{"name_":{"type":"string"}}}`,
	})
	play(t, ep,
		`plain {"text":7,"count":3.0,"share":2.0}`, `('7', 3, 2.0, False)`,
		`plain {"text":"é","share":2}`, `('é', 2, 2, False)`,
		`plain {"text":"a","count":"many"}`, `Error: argument count must be a whole number, not "many"`,
		`optional {}`, `(None, 'x')`,
		`optional {"given":1,"kept":null}`, `(1, None)`,
		`choose {"way":"air","colour":"blue"}`, `('air', <Colour.BLUE: 'blue'>)`,
		`choose {"way":"sea"}`, `Error: argument way must be one of "road", "air", not "sea"`,
		`collect {"tags":["b","a","b"],"pair":["x",1],"stock":{"9":["red"],"10":[]}}`, `(['a', 'b'], ('x', 1), {9: [<Colour.RED: 'red'>], 10: []})`,
		`order {"line":{"item":"a","colour":"red","parts":[{"item":"b","colour":"blue","note":"n"}]}}`,
		`Line(item='a', colour=<Colour.RED: 'red'>, note=None, parts=[Line(item='b', colour=<Colour.BLUE: 'blue'>, note='n', parts=[])])`,
		`send {"to":{"floor":null,"city":"Oslo"},"at":{"x":1}}`, `({'floor': None, 'city': 'Oslo'}, Point(x=1, y=0.5))`,
		`pay {"amount":0.1,"day":"2024-05-03"}`, `(Decimal('0.1'), datetime.date(2024, 5, 3), '')`,
		`pay {"amount":"1.50","day":"May"}`, `Error: ValueError: Invalid isoformat string: 'May'`,
		`mixed {"key":"7","anything":{"b":1.0,"a":[null]}}`, `('7', {'b': 1.0, 'a': [None]})`,
		`mixed {"key":7}`, `(7, None)`,
		`close_tool {"name_":"a","b":1}`, `('a', {'b': 1})`,
		`close {"name":"a"}`, `('a', {})`,
		`later {"seconds":60}`, `["1","2"]`,
	)
}

func TestPythonGivenSchemasAreMadePortable(t *testing.T) {
	ep := start(t, load(t, guest(t, `
import orrery
SCHEMA = {"type": "dict", "required": ["to", "gone"], "$defs": {"Place": {"type": "object", "properties": {"zip code": {"type": "string"}}}},
    "properties": {"to": {"$ref": "#/$defs/Place"}, "kg": {"type": ["float", "null"], "exclusiveMinimum": 0}, "legs": {"type": "tuple", "items": {"type": "any"}}}}
echo = lambda **arguments: repr(arguments)
__tools__ = [orrery.Tool(echo, "post.send", "Send.", SCHEMA), orrery.Tool(echo, "post-send", "Send.", SCHEMA, checked=False)]
`)), "")
	const shown = `{"type":"object","required":["to"],"properties":{"kg":{"type":"number","description":"(above 0)"},
		"to":{"type":"object","properties":{},"required":[],"description":"It also has {\"zip code\": {\"type\": \"string\"}}."},
		"legs":{"type":"array","items":{"type":"string","description":"Any JSON value: a number need not be quoted."}}}}`
	wantSchemas(t, ep.Tools(), map[string]string{"post_send": shown, "post_send_2": shown})
	play(t, ep,
		`post_send {"to":{"zip code":1},"legs":[1,"a"]}`, `{'legs': [1, 'a'], 'to': {'zip code': '1'}}`,
		`post.send {"to":1}`, `Error: argument to must be an object with zip code (a string, optional), not 1`,
		`post-send {"to":1,"kg":null,"x":"2"}`, `{'kg': None, 'to': 1, 'x': '2'}`,
	)
}

func TestPythonPydantic(t *testing.T) {
	if !testenv.Long() {
		t.Skip("it needs the pack python-full")
	}
	testpack.Need(t, pack.PythonFull)
	ep := start(t, load(t, guest(t, `
from pydantic import BaseModel, Field
class Item(BaseModel):
    sku: str = Field(min_length=2, description="Its code.")
    size: int | None = None
class Shop(BaseModel):
    items: list[Item] = []
    def add(self, items: list[Item], times: int = Field(1, ge=1, description="How often.")):
        self.items += items * times
        return self.items
`, `{"id":"a","patch":{"items":[{"sku":"aa"}]}}`)), "")
	wantSchemas(t, ep.Tools(), map[string]string{"add": `{"type":"object","required":["items"],"properties":{
		"items":{"type":"array","items":{"type":"object","required":["sku"],"properties":{"sku":{"type":"string","description":"Its code. (at least 2 characters)"},"size":{"type":"integer"}}}},
		"times":{"type":"integer","minimum":1,"description":"How often.","default":1}}}`})
	play(t, ep, `add {"items":[{"sku":"bb","size":2}]}`, `[{"sku":"aa","size":null},{"sku":"bb","size":2}]`)
	if got := call(t, ep, `add {"items":[{"sku":"b"}]}`).Error; !strings.Contains(got, "at least 2 characters") {
		t.Errorf("a short code gets %q", got)
	}
}

func TestPythonFindsTheGuestAndStartsIt(t *testing.T) {
	const store = "class Store:\n def get(self): pass\n def put(self): pass\n def drop(self): pass\n"
	for _, c := range []struct{ source, entry, state, want string }{
		{store + "class Desk:\n 'Help.'\n def __init__(self, state): self.s, self._own, self.was = Store(), 1, state\n def ask(self): pass\ndef make(): return Desk({})\ndef main(): pass",
			"", `{"b":1.0,"a":2}`, `Help. | ask | {"s":{},"was":{"b":1.0,"a":2}}`},
		{store + "class Desk:\n def ask(self): pass", ":Desk", `{"n":1}`, ` | ask | {"n":1}`},
		{"'Count.'\nfrom os.path import join\n" + store + "store, n = Store(), 0\ndef logged(f):\n def inner(): return f()\n return inner\n@logged\ndef up(): store.put()\ndef down(): store.drop()",
			"", `{"n":5}`, `Count. | up down | {"store":{},"n":5}`},
		{"import dataclasses, datetime\n@dataclasses.dataclass\nclass Diary:\n day: datetime.date\n size: int = 1\n def year(self): pass",
			"", `{"day":"2024-05-03"}`, ` | year | {"day":"2024-05-03","size":1}`},
		{"import orrery\nclass Tree:\n def __init__(self, seed=0): self.root = Node(seed)\n @orrery.tool(name='grow')\n def a(self): pass\n def b(self): pass\nclass Node:\n def __init__(self, n): self.parent, self._n = self, {(n, 1): b'x'}",
			"", `{"seed":3}`, ` | grow | {"root":{"parent":"<Node>","_n":{"[3,1]":"x"}}}`},
	} {
		o := guest(t, c.source)
		o.Python.Entry, o.State = "guest"+c.entry, []byte(c.state)
		ep := start(t, load(t, o), "")
		if got := fmt.Sprintf("%s | %s | %s", ep.Instruction(), toolNames(ep.Tools()), testenv.Must(ep.State(t.Context()))(t)); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.source, got, c.want)
		}
	}
}

func TestPythonRefusalsSayWhereAndWhatToDo(t *testing.T) {
	for source, says := range map[string][]string{
		"x = 1\ndef f(:\n":               {"/app/guest.py:2:7: SyntaxError", "def f(:"},
		"import broken":                  {"/app/broken.py:1:", "SyntaxError"},
		"x = '\xff'":                     {"/app/guest.py:1:", "UTF-8"},
		"\nimport tabulate":              {"/app/guest.py:2:1", "No module named 'tabulate'", "--require tabulate"},
		"def f():\n pass\n import numpy": {"/app/guest.py:3:1", "native extension"},
		"import fast":                    {"/app/guest.py:1:1", "fast is a native extension"},
		"import typing\ndef f(g: typing.Callable): 1":    {"/app/guest.py:2:1", "no JSON can stand for g", "begin the name with _"},
		"class A:\n def f(self, *xs): pass":              {"/app/guest.py:2:1", "*xs", "functools.wraps"},
		"class A:\n def f(): pass":                       {"/app/guest.py:2:1", "f takes no self"},
		"class A:\n def f(s): 1\nclass B:\n def g(s): 1": {"/app/guest.py:1:1", "could be A or B", "--entry :A"},
		"x = 1":         {"/app/guest.py:1:1", "it has no tools"},
		"open('x.csv')": {"/app/guest.py:1:1", "FileNotFoundError", "build the folder"},
		"class A:\n def __init__(self, state): state['x']\n def f(s): 1": {`"/app/guest.py", line 2`, "KeyError: 'x'"},
	} {
		o := guest(t, source)
		python.Place(o.Python.Files, "", python.Files{"broken.py": []byte("print 1"), "fast.cpython-313-x86_64-linux-gnu.so": []byte("x")})
		_, err := setter.Build(t.Context(), o)
		testenv.WantError(t, err, says...)
	}
}
