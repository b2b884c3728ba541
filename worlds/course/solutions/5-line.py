import robot

while True:
    left, right = robot.ground()
    steering = (left - right) / 100
    robot.drive(10 + steering, 10 - steering)
    robot.wait(0.05)
