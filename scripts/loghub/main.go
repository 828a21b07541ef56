// Command loghub measures how well template(x) groups the messages of the labelled logs
// in a checkout of github.com/logpai/loghub. The logs and their labels are Loghub's.
//
//	go run ./scripts/loghub -rowfold bin/rowfold ../loghub
//
// It prints each log's grouping accuracy: the share of its messages whose template holds
// exactly the messages that have their label.
package main

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

func main() {
	program := flag.String("rowfold", "bin/rowfold", "the program to measure")
	flag.Parse()
	log.SetFlags(0)
	files, _ := filepath.Glob(filepath.Join(flag.Arg(0), "*", "*_2k.log_structured.csv"))
	if flag.NArg() != 1 || len(files) == 0 {
		log.Fatal("loghub: give the directory that holds Apache/Apache_2k.log_structured.csv and its like")
	}
	var sum float64
	for _, file := range files {
		cells, err := crossTabulate(*program, file)
		if err != nil {
			log.Fatalf("loghub: %s: %v", file, err)
		}
		accuracy := groupingAccuracy(cells)
		fmt.Printf("%-12s %.4f\n", filepath.Base(filepath.Dir(file)), accuracy)
		sum += accuracy
	}
	fmt.Printf("%-12s %.4f\n", "mean", sum/float64(len(files)))
}

// A cell counts the messages that have one template and one label.
type cell struct {
	template, label string
	messages        int
}

// crossTabulate groups by the label too, which templates do not depend on.
func crossTabulate(program, file string) (cells []cell, err error) {
	cmd := exec.Command(program, "--by", "template(Content),EventId", "-o", "csv", file)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(out)).ReadAll()
	for i := 1; i < len(rows) && err == nil; i++ {
		c := cell{template: rows[i][0], label: rows[i][1]}
		c.messages, err = strconv.Atoi(rows[i][2])
		cells = append(cells, c)
	}
	return cells, err
}

func groupingAccuracy(cells []cell) float64 {
	ofTemplate, ofLabel := map[string]int{}, map[string]int{}
	for _, c := range cells {
		ofTemplate[c.template] += c.messages
		ofLabel[c.label] += c.messages
	}
	var right, all int
	for _, c := range cells {
		if c.messages == max(ofTemplate[c.template], ofLabel[c.label]) { // neither has any others
			right += c.messages
		}
		all += c.messages
	}
	return float64(right) / float64(all)
}
