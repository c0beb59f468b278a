"""The motor model with no video and no network: CRISP's clock, then eyes that only their prior guides."""

from observer.motor.alone import free_run
from observer.motor.crisp import Crisp
from observer.motor.draws import Viewers
from observer.motor.eyes import Motor

durations_ms, cancelled = Crisp(timer_ms=250, labile_ms=180).fixations(1000, viewers=10)
print(f"Fixations last {durations_ms.mean():.0f} ms, and {cancelled:.0%} of programmes are cancelled.")
made = free_run(Motor(), Viewers.of(32, seed=0), duration_ms=10_000)
print(f"{len(made)} foveations. The first three were at, in degrees:\n{made['mean_deg'][:3].round(1)}")
