defaults: [command, model, _self_]

objective: both        # prediction (likelihood), generation (behaviour in the closed loop), or one and then the other
split: null            # null is every clip outside the test split, which is never read
where: null            # only some trials, such as where=condition=a
fixed: []              # cues or motor keys to leave as they are: fixed=[saliency,motor.timing.slowing]
seed: 0
generations: 16        # of CMA-ES
viewers: 16            # for each of its candidates
out: null              # a fresh folder under runs/ if not given
overwrite: false
