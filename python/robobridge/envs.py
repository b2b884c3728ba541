"""Environments for reinforcement learning. They need the extra `gym`, or `pettingzoo`.

Both take the keyword arguments of `Task`, such as reward, episode_seconds, devices and model.
A copy or an unpickled environment is made anew from its arguments, with a daemon of its own.
"""

import os
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.utils import EzPickle

from .task import Array, Task, avoid_walls

__all__ = ["RobotEnv", "SwarmEnv", "avoid_walls"]

# PettingZoo's wrappers ask for its base class, but the interface works without that package.
if TYPE_CHECKING or not find_spec("pettingzoo"):

    class ParallelEnv:
        pass

else:
    from pettingzoo import ParallelEnv

Info = dict[str, Any]


class RobotEnv(gymnasium.Env[Array, Array], EzPickle):
    """A Gymnasium environment for one robot, by default the real or the first. `info` has its sensors."""

    def __init__(
        self, world: str | os.PathLike[str] = "room.json", robot: str | None = None, **task: Any
    ) -> None:
        EzPickle.__init__(self, world, robot, **task)
        self._task = Task(world, robot, is_single=True, **task)
        self._robot = self._task.robots[0]
        self.url = self._task.daemon.url
        self.observation_space = self._task.observation_spaces[self._robot]
        self.action_space = self._task.action_spaces[self._robot]

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._task.reset(self.np_random)
        return self._task.observe(self._robot), self._task.info(self._robot)

    def step(self, action: Array) -> tuple[Array, float, bool, bool, Info]:
        task, robot = self._task, self._robot
        reward = task.step({robot: action})[robot]
        return task.observe(robot), reward, False, task.is_over, task.info(robot)

    def close(self) -> None:
        self._task.close()


class SwarmEnv(ParallelEnv, EzPickle):
    """Several robots, by default all, with PettingZoo's parallel interface. Agents have the robots' names."""

    def __init__(
        self, world: str | os.PathLike[str], robots: Sequence[str] | None = None, **task: Any
    ) -> None:
        EzPickle.__init__(self, world, robots, **task)
        self._task = Task(world, robots, **task)
        self._random = np.random.default_rng()
        self.url = self._task.daemon.url
        self.metadata = {"name": "robobridge_swarm_v0", "render_modes": []}
        self.render_mode = None
        self.possible_agents = list(self._task.robots)
        self.agents: list[str] = []

    @property
    def unwrapped(self) -> "SwarmEnv":
        return self

    @property
    def num_agents(self) -> int:
        return len(self.agents)

    @property
    def max_num_agents(self) -> int:
        return len(self.possible_agents)

    def observation_space(self, agent: str) -> Box:
        return self._task.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        return self._task.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Info | None = None
    ) -> tuple[dict[str, Array], dict[str, Info]]:
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._task.reset(self._random)
        self.agents = list(self.possible_agents)
        return self._observations(), self._infos()

    def step(
        self, actions: Mapping[str, Array]
    ) -> tuple[dict[str, Array], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Info]]:
        rewards = self._task.step(actions)
        terminated = dict.fromkeys(self.possible_agents, False)
        truncated = dict.fromkeys(self.possible_agents, self._task.is_over)
        if self._task.is_over:
            self.agents = []
        return self._observations(), rewards, terminated, truncated, self._infos()

    def close(self) -> None:
        self._task.close()

    def _observations(self) -> dict[str, Array]:
        return {name: self._task.observe(name) for name in self.possible_agents}

    def _infos(self) -> dict[str, Info]:
        return {name: self._task.info(name) for name in self.possible_agents}


gymnasium.register("robobridge/Robot-v0", entry_point="robobridge.envs:RobotEnv")
