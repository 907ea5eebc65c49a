// Package recipes writes shell lines that put a link to work, with the link's own values. It only looks.
package recipes

import (
	"slices"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// Recipe is one topic on one link. It has either obstacles or parts.
type Recipe struct {
	Topic, Title string
	// Command prints it.
	Command   string
	Obstacles []Obstacle
	// Notes are sentences to read first.
	Notes []string
	// Parts are in the order in which they have to run.
	Parts []Part
}

// Obstacle says why a topic cannot work, and what to do.
type Obstacle struct{ Reason, Fix string }

// Part is what one host runs. On the other host its lines do nothing.
type Part struct {
	// Far is false for this host. Peer is the far host's name, if it was reached.
	Far   bool
	Peer  string
	Lines []string
}

// Works reports that nothing is known to stand in the way.
func (r Recipe) Works() bool { return len(r.Obstacles) == 0 }

// Script is the whole recipe for a shell, with all prose as comments.
func (r Recipe) Script() []string {
	lines := []string{comment(r.Title)}
	if !r.Works() {
		lines = append(lines, comment(text.T("This cannot work here yet.")))
	}
	for _, obstacle := range r.Obstacles {
		lines = append(lines, "", comment(obstacle.Reason), comment(obstacle.Fix))
	}
	for _, note := range r.Notes {
		lines = append(lines, comment(note))
	}
	for _, part := range r.Parts {
		lines = append(append(lines, ""), part.Lines...)
	}
	return lines
}

type topic struct {
	name, title string
	// unfit has the obstacles that no link would remove, and unready those of this link.
	unfit   func(*probe.Host) []Obstacle
	unready func(link) []Obstacle
	write   func(link) (notes []string, parts []Part)
}

func topics() []topic { return []topic{nfs(), nvme(), iser(), proxmox(), mpi(), nccl()} }

// Topics names them all.
func Topics() []string {
	var names []string
	for _, t := range topics() {
		names = append(names, t.name)
	}
	return names
}

var synonyms = map[string]string{
	"nvmeof": "nvme", "nvme-of": "nvme", "iscsi": "iser", "pve": "proxmox", "ceph": "proxmox", "ucx": "mpi", "openmpi": "mpi",
}

// ParseTopic reads a topic as people type it.
func ParseTopic(typed string) (string, error) {
	name := strings.ToLower(steps.Tidy(typed))
	if meant, known := synonyms[name]; known {
		return meant, nil
	}
	if !slices.Contains(Topics(), name) {
		unknown := text.Errorf("there is no topic %q (there are %s)", typed, text.Series(Topics()))
		return "", steps.BadInput("%v", steps.Suggest(unknown, name, Topics()))
	}
	return name, nil
}

// Write makes the recipes of some topics, or of all if none is named.
func Write(env steps.Env, names ...string) []Recipe {
	l := chooseLink(env)
	wanted := steps.Where(topics(), func(t topic) bool { return len(names) == 0 || slices.Contains(names, t.name) })
	return probe.Each(wanted, l.recipe)
}

func (l link) recipe(t topic) Recipe {
	recipe := Recipe{Topic: t.name, Title: t.title, Command: l.command("use", t.name)}
	if t.unfit != nil {
		for _, host := range l.env.Hosts {
			recipe.Obstacles = append(recipe.Obstacles, t.unfit(host)...)
		}
	}
	if recipe.Works() {
		recipe.Obstacles = l.broken()
	}
	if recipe.Works() {
		recipe.Obstacles = t.unready(l)
	}
	if recipe.Works() {
		notes, parts := t.write(l)
		recipe.Notes, recipe.Parts = slices.Concat(notes, l.notes(parts[0])), parts
	}
	return recipe
}
