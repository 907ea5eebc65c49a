package probe

import (
	"path"
	"strconv"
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
			if now, err := strconv.Atoi(c.Host.Value(dir, "temp1_input")); err == nil && now > 0 {
				limit, _ := strconv.Atoi(c.Host.Value(dir, "temp1_crit"))
				return Temperature{float64(now) / 1000, float64(limit) / 1000}, true
			}
		}
	}
	return Temperature{}, false
}
