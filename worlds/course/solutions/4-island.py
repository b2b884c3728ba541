import robot

while True:
    left, right = robot.ground()
    if min(left, right) < 500:
        robot.move(-3)
        # Small turns, always the same way, take it round the coast.
        robot.turn(40, 10)
    robot.drive(14, 14)
    robot.wait(0.05)
