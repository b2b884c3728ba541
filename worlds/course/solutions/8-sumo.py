import robot

last_free = 0
while True:
    front = robot.proximity()[:5]
    if max(front) < 3000:
        last_free = robot.time()
        if min(robot.ground()) < 500:
            robot.move(-4, 16)
            robot.turn(130, 16)
    elif robot.time() - last_free > 5:
        # Wheels do not slide sideways, so this push leads nowhere. Try from another side.
        robot.move(-5, 16)
        robot.turn(70, 16)
        last_free = robot.time()
    steering = (2 * front[0] + front[1] - front[3] - 2 * front[4]) / 1000
    robot.drive(16 - steering, 16 + steering)
    robot.wait(0.05)
