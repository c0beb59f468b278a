# @package _global_
trained_on: []
