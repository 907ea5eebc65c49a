package steps

// Figure is something to draw: a Gauge, a Plot or a Grid.
type Figure interface{ figure() }

// Gauge shows bars on one scale.
type Gauge struct {
	Title, Unit string
	Bars        []Bar
}

// Bar is one value. The bar of a limit is drawn lighter.
type Bar struct {
	Label string
	Value float64
	Limit bool
}

// Plot shows values as columns, from left to right.
type Plot struct {
	Title, Unit string
	Points      []Bar
}

// Grid shows a cell for each row and column.
type Grid struct {
	Title         string
	Rows, Columns []string
	Cells         map[[2]string]Cell
}

// Cell is one entry of a Grid.
type Cell struct {
	Text    string
	Outlier bool
}

func (Gauge) figure() {}
func (Plot) figure()  {}
func (Grid) figure()  {}
