package probe

import (
	"cmp"
	"path"
	"strconv"
	"strings"
)

// Temperature is that of a card's chip, in degrees Celsius. Limit is 0 where the card names none.
type Temperature struct{ Now, Limit float64 }

// Temperature reads the first hwmon sensor, which is the chip's. Only mlx5 has any, and only in newer kernels.
func (c *Card) Temperature() (Temperature, bool) {
	if c.Model.Family != Mlx5 {
		return Temperature{}, false
	}
	for _, function := range c.Functions {
		for _, dir := range c.Host.Glob(path.Join(function.Dir(), "hwmon/hwmon*")) {
			if chip := c.Host.readSensor(path.Join(dir, "temp1_")); chip.Now > 0 {
				return chip, true
			}
		}
	}
	return Temperature{}, false
}

// readSensor takes the path that a sensor's files start with. What cannot be read is 0.
func (h *Host) readSensor(stem string) Temperature {
	now, _ := strconv.Atoi(h.Value(stem + "input"))
	limit, _ := strconv.Atoi(h.Value(stem + "crit"))
	return Temperature{float64(now) / 1000, float64(limit) / 1000}
}

// Sensor is one of a card's thermometers, with the kernel's name for it.
type Sensor struct {
	Name string
	Temperature
}

// Overheated lists the sensors that have reached their limit: the chip's, and those of the cables' modules.
func (c *Card) Overheated() []Sensor {
	var hot []Sensor
	if c.Model.Family != Mlx5 {
		return nil
	}
	for _, function := range c.Functions {
		for _, input := range c.Host.Glob(path.Join(function.Dir(), "hwmon/hwmon*/temp*_input")) {
			stem := strings.TrimSuffix(input, "input")
			if reading := c.Host.readSensor(stem); reading.Limit > 0 && reading.Now >= reading.Limit {
				hot = append(hot, Sensor{cmp.Or(c.Host.Value(stem+"label"), path.Base(input)), reading})
			}
		}
	}
	return hot
}
