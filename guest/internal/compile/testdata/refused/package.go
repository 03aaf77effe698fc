package tools // want the package is not main; package main
