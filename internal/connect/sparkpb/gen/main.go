// Command gen writes the Go bindings for the .proto files in Spark's
// spark-connect jar. It needs no protoc.
package main

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/pluginpb"
)

const (
	goPackage = "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	notice    = `// Generated from the Spark Connect protocol of Apache Spark.
// Copyright 2014 and onwards The Apache Software Foundation.
// Licensed under the Apache License, Version 2.0; see LICENSE and NOTICE.

`
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: gen SPARK_CONNECT_JAR OUTPUT_FOLDER")
	}
	request, err := compile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	for _, plugin := range []string{"protoc-gen-go", "protoc-gen-go-grpc"} {
		if err := generate(plugin, request, os.Args[2]); err != nil {
			log.Fatal(err)
		}
	}
}

// compile keeps no source information, so the protocol's comments stay behind.
func compile(jarPath string) ([]byte, error) {
	jar, err := zip.OpenReader(jarPath)
	if err != nil {
		return nil, err
	}
	defer func() { _ = jar.Close() }()
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{
		Accessor: func(name string) (io.ReadCloser, error) { return jar.Open(name) },
	})}
	files, err := compiler.Compile(context.Background(), "spark/connect/base.proto")
	if err != nil {
		return nil, err
	}
	request := &pluginpb.CodeGeneratorRequest{}
	parameter := "paths=source_relative"
	seen := map[string]bool{}
	var add func(file protoreflect.FileDescriptor)
	add = func(file protoreflect.FileDescriptor) {
		if seen[file.Path()] {
			return
		}
		seen[file.Path()] = true
		for i := range file.Imports().Len() {
			add(file.Imports().Get(i).FileDescriptor)
		}
		request.ProtoFile = append(request.ProtoFile, protodesc.ToFileDescriptorProto(file))
		if file.Package() == "spark.connect" {
			request.FileToGenerate = append(request.FileToGenerate, file.Path())
			parameter += ",M" + file.Path() + "=" + goPackage + ";sparkpb"
		}
	}
	add(files[0])
	request.Parameter = &parameter
	return proto.Marshal(request)
}

func generate(plugin string, request []byte, folder string) error {
	command := exec.Command("go", "tool", plugin)
	command.Stdin, command.Stderr = bytes.NewReader(request), os.Stderr
	output, err := command.Output()
	if err != nil {
		return fmt.Errorf("%s: %w", plugin, err)
	}
	var response pluginpb.CodeGeneratorResponse
	if err := proto.Unmarshal(output, &response); err != nil {
		return err
	}
	if response.Error != nil {
		return errors.New(response.GetError())
	}
	for _, file := range response.File {
		path := filepath.Join(folder, filepath.Base(file.GetName()))
		if err := os.WriteFile(path, []byte(notice+file.GetContent()), 0o644); err != nil {
			return err
		}
	}
	return nil
}
