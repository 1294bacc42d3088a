apiVersion: v2
name: library
description: Templates that every Windlass chart shares
type: library
version: 0.1.0
