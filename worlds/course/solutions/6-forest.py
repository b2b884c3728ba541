import robot

AXLE = 9.4
PERIOD = 0.05
heading = 0  # In radians, and 0 towards the meadow.
side = 0  # While something is in the way: 1 to turn left, and -1 to turn right.
clear = 0  # The cm that it has driven since.

while max(robot.ground()) > 500:
    front = robot.distances()[:5]
    if min(front[1:4]) < 5 or min(front) < 3.5:
        if side == 0:
            side = 1 if sum(front[:2]) > sum(front[3:]) else -1
        ahead, turning = 0, 6 * side
        clear = 0
    else:
        clear += 10 * PERIOD
        if clear > 3:
            side = 0
        ahead = 10
        turning = max(-2.5, min(2.5, -8 * heading)) if clear > 8 else 0
    robot.drive(ahead - turning, ahead + turning)
    robot.wait(PERIOD)
    heading += 2 * turning / AXLE * PERIOD
