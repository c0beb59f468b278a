defaults: [command, _self_]

viewer: null  # the viewer's pseudonym, or their name in the key
key: null  # by default CORPUS-key.csv, beside the corpus; none leaves any key alone
