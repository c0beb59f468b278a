defaults: [command, _self_]

out: data/<name>  # the corpus to write; NAME is hevc33 or osie
overwrite: false
source: null  # a mirror's address, or a folder with a clone of the repository; by default the publisher's on GitHub
