"""Train a small Stable-Baselines3 agent on a corpus, and score it: `python train_agent.py [light] [STEPS]`."""

import sys

import gymnasium
from stable_baselines3 import PPO
from toy_study import toy_corpus

import observer
from observer.agents import GaussianAgentPolicy

perception, steps = sys.argv[1] if sys.argv[1:] else "default", int(sys.argv[2]) if sys.argv[2:] else 4096
corpus = toy_corpus()
env = gymnasium.make(
    "observer:Viewing-v0", corpus=corpus, split="train", perception=perception, frame=False, grid=(3, 5)
)
env = gymnasium.wrappers.FilterObservation(env, ["maps"])
# A linear agent that cares only for the next look is enough to follow a ball.
network = {"net_arch": [], "log_std_init": -1}
agent = PPO(
    "MultiInputPolicy", env, 0.01, n_steps=256, n_epochs=4, gamma=0, policy_kwargs=network, seed=0, device="cpu"
)


def score() -> dict:
    spread = agent.policy.log_std.exp().tolist()
    policy = GaussianAgentPolicy(lambda seen: agent.predict(seen, deterministic=True)[0], env.observation_space, spread)
    result = observer.evaluate(corpus, split="dev", perception=perception, policy=policy)
    print(f"After {agent.num_timesteps} steps", result.summary(), sep="\n")
    return result.metrics


before = score()
agent.learn(steps)
after = score()
