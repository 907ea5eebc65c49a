package pages

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
	"ibwizard/steps"
	"ibwizard/steps/engine/audit"
	"ibwizard/tui/component"
	"ibwizard/tui/look"
	"ibwizard/tui/tree"
)

// Fabric is the faults and the tree of a fabric, above the details of the selected row.
type Fabric struct {
	look look.Look
	keys struct{ up, down, pageUp, pageDown, first, last, open, unfold, fold, search, faults, home, clear, accept component.Key }

	tree   tree.Tree
	size   string
	filter tree.Filter
	rows   []tree.Row
	// cursor and top are rows. The cursor stays on the first until the user has moved it.
	cursor, top int
	search      textinput.Model

	list, details component.Size
}

// NewFabric makes the page, with nothing on it yet.
func NewFabric(l look.Look) *Fabric {
	f := &Fabric{look: l, search: textinput.New(), filter: tree.Filter{Folded: map[chart.GUID]bool{}}}
	f.search.Prompt, f.search.CharLimit = "", 128
	f.search.Cursor.SetMode(cursor.CursorStatic)
	f.search.KeyMap.Paste.Unbind() // it would start a program
	keys, bind := &f.keys, component.Bind
	keys.up, keys.down = bind("up", "k").OnLine(l.Pick("↑↓", text.T("up/down")), text.T("move")), bind("down", "j")
	keys.pageUp, keys.pageDown, keys.first, keys.last = bind("pgup"), bind("pgdown"), bind("home", "g"), bind("end", "G")
	keys.open, keys.unfold, keys.fold = bind("enter", " "), bind("right", "l"), bind("left")
	keys.search = bind("/").OnLine("/", text.T("search"))
	keys.faults = bind("f")
	keys.home = bind("h").OnLine("h", text.T("this host")).AsMinor()
	keys.clear = bind("esc").OnLine(text.T("esc"), text.T("show all"))
	keys.accept = bind("enter").OnLine(text.T("enter"), text.T("go to the list"))
	f.Show(tree.New(l, audit.Report{Chart: &chart.Chart{}}))
	return f
}

// Show takes a newer tree, and keeps the user's place.
func (f *Fabric) Show(t tree.Tree) {
	f.tree, f.size = t, t.Size()
	if selected := f.selected(); f.cursor > 0 {
		f.goTo(selected)
	} else {
		f.rows = t.Rows(f.filter)
	}
}

func (f *Fabric) selected() tree.Row {
	if len(f.rows) == 0 {
		return tree.Row{}
	}
	return f.rows[f.cursor]
}

// goTo lists the rows anew, and selects one if it is among them.
func (f *Fabric) goTo(row tree.Row) (found bool) {
	f.rows = f.tree.Rows(f.filter)
	at := slices.IndexFunc(f.rows, func(r tree.Row) bool { return r.Node == row.Node && r.Same(row) })
	if at < 0 {
		at = slices.IndexFunc(f.rows, row.Same)
	}
	if at >= 0 {
		f.cursor = at
	}
	f.move(0)
	return at >= 0
}

func (f *Fabric) move(by int) { f.cursor = max(0, min(f.cursor+by, len(f.rows)-1)) }

// TakesLetters is true while a search is typed.
func (f *Fabric) TakesLetters() bool { return f.search.Focused() }

// Keys lists those that matter now.
func (f *Fabric) Keys() []component.Key {
	if f.TakesLetters() {
		return []component.Key{f.keys.accept, f.keys.clear}
	}
	keys := []component.Key{f.keys.up}
	if action := f.enterAction(); action != "" {
		keys = append(keys, f.keys.open.OnLine(text.T("enter"), action))
	}
	keys = append(keys, f.keys.search)
	if !f.filter.FaultsOnly {
		keys = append(keys, f.keys.faults.OnLine("f", text.T("faults only")))
	}
	if f.filter.Search != "" || f.filter.FaultsOnly {
		keys = append(keys, f.keys.clear)
	}
	if f.tree.Walked() {
		keys = append(keys, f.keys.home)
	}
	return keys
}

func (f *Fabric) enterAction() string {
	switch row := f.selected(); {
	case row.Fault != nil && len(row.Fault.At) > 0:
		return text.T("go there")
	case row.Port != nil && row.Port.Far != nil && row.Port.Far.Node.Kind == chart.Switch:
		return text.T("follow")
	case row.Node == nil || row.Port != nil:
		return ""
	case row.Folded:
		return text.T("unfold")
	}
	return text.T("fold")
}

// Press handles a key.
func (f *Fabric) Press(msg tea.KeyMsg) {
	pressed, row := func(key component.Key) bool { return component.Pressed(msg, key) }, f.selected()
	switch page := max(1, f.list.Height-component.FrameHeight-1); {
	case pressed(f.keys.clear):
		f.showAll(row)
	case f.TakesLetters():
		f.typeSearch(msg)
	case pressed(f.keys.up):
		f.move(-1)
	case pressed(f.keys.down):
		f.move(1)
	case pressed(f.keys.pageUp):
		f.move(-page)
	case pressed(f.keys.pageDown):
		f.move(page)
	case pressed(f.keys.first):
		f.move(-len(f.rows))
	case pressed(f.keys.last):
		f.move(len(f.rows))
	case pressed(f.keys.search):
		f.search.Focus()
	case pressed(f.keys.faults):
		f.narrow(f.filter.Search, !f.filter.FaultsOnly)
	case pressed(f.keys.home) && f.tree.Walked() && f.tree.Chart.Subnets[0].From != nil:
		f.reveal(tree.RowOf(f.tree.Chart.Subnets[0].From))
	case pressed(f.keys.fold) && row.Node != nil:
		f.setFolded(row.Node, true)
	case pressed(f.keys.open), pressed(f.keys.unfold) && (row.Folded || row.Port != nil):
		f.open(row)
	}
}

func (f *Fabric) typeSearch(msg tea.KeyMsg) {
	if component.Pressed(msg, f.keys.accept) || msg.Type == tea.KeyDown || msg.Type == tea.KeyUp {
		f.search.Blur()
		return
	}
	f.search, _ = f.search.Update(msg) // a static cursor has no commands
	f.narrow(strings.ToLower(steps.Tidy(f.search.Value())), f.filter.FaultsOnly)
}

func (f *Fabric) narrow(search string, faultsOnly bool) {
	f.filter = tree.Filter{Search: search, FaultsOnly: faultsOnly, Folded: map[chart.GUID]bool{}}
	f.rows, f.cursor = f.tree.Rows(f.filter), 0
}

func (f *Fabric) showAll(keep tree.Row) {
	f.search.Reset()
	f.search.Blur()
	if f.filter.Search != "" || f.filter.FaultsOnly {
		f.narrow("", false)
		f.reveal(keep)
	}
}

func (f *Fabric) setFolded(node *chart.Node, folded bool) {
	f.filter.Folded[node.GUID] = folded
	f.goTo(tree.Row{Node: node})
}

func (f *Fabric) open(row tree.Row) {
	switch {
	case f.enterAction() == "":
	case row.Fault != nil:
		f.reveal(tree.RowOf(row.Fault.At[0]))
	case row.Port != nil:
		f.reveal(tree.RowOf(row.Port.Far))
	default:
		f.setFolded(row.Node, !row.Folded)
	}
}

// reveal goes to a row, and gives up a search that hides it.
func (f *Fabric) reveal(row tree.Row) {
	if row.Port != nil {
		f.filter.Folded[row.Node.GUID] = false
	}
	if !f.goTo(row) {
		f.showAll(row)
	}
}
