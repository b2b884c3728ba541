import robot

while min(robot.ground()) > 500:
    front = robot.proximity()[:5]
    steering = (2 * front[0] + front[1] - front[3] - 2 * front[4]) / 1000
    robot.drive(5 - steering, 5 + steering)
    robot.wait(0.05)
robot.move(-5)
