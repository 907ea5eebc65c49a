package fabric

// MTU is the size that the subnet manager has set for the port's link, in bytes; 0 if unknown.
func (p Port) MTU() int {
	const neighbourMTU, largest = 36, 5
	data, err := p.portInfoAt(route{}, p.Number)
	if err != nil || data[neighbourMTU]>>4 == 0 || data[neighbourMTU]>>4 > largest {
		return 0
	}
	return 128 << (data[neighbourMTU] >> 4)
}
